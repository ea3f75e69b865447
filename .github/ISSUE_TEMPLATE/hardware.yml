# SPDX-License-Identifier: GPL-3.0-or-later
name: Hardware report
description: Tell us how gr-cldsp runs on your GPU, whether it works or not.
title: "Hardware: "
body:
  - type: markdown
    attributes:
      value: |
        Please run this command. It takes under two minutes.

        ```sh
        test-clenabled --report report.json
        ```

        The file has the versions of your software, your devices' limits, and the results of checks
        and timings. It has no paths, and no user or host names.
  - type: input
    id: device
    attributes:
      label: Device and driver
      placeholder: Radeon RX 6600, Mesa rusticl
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: The report
      description: Drag report.json into this box. If there is no file, paste what the command printed.
    validations:
      required: true
  - type: textarea
    id: problem
    attributes:
      label: What went wrong, if anything
      description: Say what you ran, what you expected, and what happened. Include the messages.
