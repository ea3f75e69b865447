# SPDX-License-Identifier: GPL-3.0-or-later
# What flowgraphs saved with a release may hold: each block's fields, and their menus. Only add to it.
cldsp_add: {type: [complex, float, int], num_inputs: [], vlen: [], device: [], max_batch: []}
cldsp_add_const: {type: [complex, float, int], const: [], device: [], max_batch: []}
cldsp_band_pass_filter: {type: [fir_filter_ccf, interp_fir_filter_ccf, fir_filter_fff, interp_fir_filter_fff,
      fir_filter_ccc, interp_fir_filter_ccc], decim: [], interp: [], gain: [], samp_rate: [],
    low_cutoff_freq: [], high_cutoff_freq: [], width: [], win: [window.WIN_HAMMING,
      window.WIN_HANN, window.WIN_BLACKMAN, window.WIN_RECTANGULAR, window.WIN_KAISER],
    beta: [], device: [], max_batch: []}
cldsp_band_reject_filter: {type: [fir_filter_ccf, interp_fir_filter_ccf, fir_filter_fff, interp_fir_filter_fff,
      fir_filter_ccc, interp_fir_filter_ccc], decim: [], interp: [], gain: [], samp_rate: [],
    low_cutoff_freq: [], high_cutoff_freq: [], width: [], win: [window.WIN_HAMMING,
      window.WIN_HANN, window.WIN_BLACKMAN, window.WIN_RECTANGULAR, window.WIN_KAISER],
    beta: [], device: [], max_batch: []}
cldsp_complex_to_arg: {vlen: [], device: [], max_batch: []}
cldsp_complex_to_mag: {vlen: [], device: [], max_batch: []}
cldsp_complex_to_mag_squared: {vlen: [], device: [], max_batch: []}
cldsp_complex_to_magphase: {vlen: [], device: [], max_batch: []}
cldsp_conjugate_cc: {device: [], max_batch: []}
cldsp_costas_loop_cc: {w: [], order: [], use_snr: ['False', 'True'], device: [], max_batch: []}
cldsp_ddc_bank_ccf: {decim: [], taps: [], center_freqs: [], samp_rate: [], device: [], max_batch: []}
cldsp_fft: {type: [complex, float], fft_size: [], forward: ['True', 'False'], window: [], shift: [
      'False', 'True'], device: [], max_batch: []}
cldsp_fft_filter: {type: [ccc, ccf, fff], decim: [], taps: [], samp_delay: [], device: [], max_batch: []}
cldsp_fir_filter: {type: [ccc, ccf, fff], decim: [], taps: [], samp_delay: [], device: [], max_batch: []}
cldsp_freq_xlating_fir_filter: {type: [ccc, ccf], decim: [], taps: [], center_freq: [], samp_rate: [], device: [],
    max_batch: []}
cldsp_high_pass_filter: {type: [fir_filter_ccf, interp_fir_filter_ccf, fir_filter_fff, interp_fir_filter_fff],
    decim: [], interp: [], gain: [], samp_rate: [], cutoff_freq: [], width: [], win: [
      window.WIN_HAMMING, window.WIN_HANN, window.WIN_BLACKMAN, window.WIN_RECTANGULAR,
      window.WIN_KAISER], beta: [], device: [], max_batch: []}
cldsp_interleaved_char_to_complex: {scale_factor: [], vector_input: ['False', 'True'], device: [], max_batch: []}
cldsp_interleaved_short_to_complex: {scale_factor: [], vector_input: ['False', 'True'], swap: ['False', 'True'], device: [],
    max_batch: []}
cldsp_interleaved_uchar_to_complex: {device: [], max_batch: []}
cldsp_interp_fir_filter: {type: [ccc, ccf, fff], interp: [], taps: [], samp_delay: [], device: [], max_batch: []}
cldsp_kernel: {source: [], function: [], in_type: [complex, float, int, short, byte], num_inputs: [],
    out_type: [complex, float, int, short, byte], num_outputs: [], args: [], history: [],
    device: [], max_batch: []}
cldsp_low_pass_filter: {type: [fir_filter_ccf, interp_fir_filter_ccf, fir_filter_fff, interp_fir_filter_fff],
    decim: [], interp: [], gain: [], samp_rate: [], cutoff_freq: [], width: [], win: [
      window.WIN_HAMMING, window.WIN_HANN, window.WIN_BLACKMAN, window.WIN_RECTANGULAR,
      window.WIN_KAISER], beta: [], device: [], max_batch: []}
cldsp_magphase_to_complex: {vlen: [], device: [], max_batch: []}
cldsp_multiply: {type: [complex, float, int], num_inputs: [], vlen: [], device: [], max_batch: []}
cldsp_multiply_conjugate_cc: {vlen: [], device: [], max_batch: []}
cldsp_multiply_const: {type: [complex, float, int], const: [], vlen: [], device: [], max_batch: []}
cldsp_nlog10_ff: {n: [], k: [], vlen: [], device: [], max_batch: []}
cldsp_pfb_channelizer: {nchans: [], taps: [], osr: [], ch_map: [], vector_output: ['False', 'True'], device: [],
    max_batch: []}
cldsp_power_spectrum_cf: {fft_size: [], window: [], overlap: [], average: [], peak_hold: ['False', 'True'],
    db: ['True', 'False'], device: [], max_batch: []}
cldsp_quadrature_demod_cf: {gain: [], device: [], max_batch: []}
cldsp_rational_resampler: {type: [ccf, fff], interp: [], decim: [], taps: [], fbw: [], device: [], max_batch: []}
cldsp_root_raised_cosine_filter: {type: [fir_filter_ccf, interp_fir_filter_ccf, fir_filter_fff, interp_fir_filter_fff],
    decim: [], interp: [], gain: [], samp_rate: [], sym_rate: [], alpha: [], ntaps: [],
    device: [], max_batch: []}
cldsp_rotator_cc: {phase_inc: [], tag_inc_update: ['False', 'True'], device: [], max_batch: []}
cldsp_sequence_aligner: {type: [complex, float, int, short, byte], num_ports: [], vlen: [], key: [], max_drop: []}
cldsp_shared_context: {device: []}
cldsp_sig_source: {type: [complex, float, int], samp_rate: [], waveform: [analog.GR_CONST_WAVE, analog.GR_SIN_WAVE,
      analog.GR_COS_WAVE, analog.GR_SQR_WAVE, analog.GR_TRI_WAVE, analog.GR_SAW_WAVE],
    freq: [], amp: [], offset: [], phase: [], device: [], max_batch: []}
cldsp_sub: {type: [complex, float, int], num_inputs: [], vlen: [], device: [], max_batch: []}
cldsp_visibility_sink: {file_base: [], num_antennas: [], num_polarizations: ['1', '2'], num_channels: [],
    integration: [], full_matrix: ['False', 'True'], rollover_size_mb: [], overwrite: [
      'False', 'True'], object_name: [], antenna_names: [], first_channel: [], first_channel_center_freq: [],
    channel_width: [], sync_timestamp: []}
cldsp_xcorrelate: {type: [complex, float], num_inputs: [], frame_length: [], max_lag: [], decim: [],
    weighting: [none, phat], device: [], max_batch: []}
cldsp_xcorrelate_vcc: {fft_size: [], num_inputs: [], spectra: ['False', 'True'], device: [], max_batch: []}
cldsp_xengine: {sample_format: [cf32, ci8, ci4], num_antennas: [], num_polarizations: ['1', '2'],
    num_channels: [], integration: [], full_matrix: ['False', 'True'], device: [], max_batch: []}
