// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <vector>

namespace gr::cldsp::detection {

//! A stretch of frequencies, in bins. Bin b goes from b to b + 1.
struct band {
    double low;
    double high;

    double width() const { return high - low; }
    double middle() const { return (low + high) / 2; }
};

//! A signal, as far as some tiles show it. Times are in rows.
struct piece {
    //! What another piece must match to come before or after it.
    struct tip {
        double time;
        double tile;  //!< The first row of that
        band near;    //!< In its last few rows on this side
        band whole;   //!< In that tile
        double level; //!< The mean of its cells there, with the noise floor as 1
    };

    struct totals {
        tip head;
        tip tail;
        double seeds;
        double excess; //!< The sum of its levels above the floor
        double first_bin;
    };

    double energy() const;
    double duration() const { return facts.tail.time - facts.head.time; }

    //! The band that holds all but so much of the energy.
    band occupied(double left_out) const;

    //! Takes in the other's energy and seeds.
    void add(const piece& other);

    totals facts{};
    std::vector<double> spectrum; //!< The sum of its cells' powers above the floor, for each bin
};

//! A whole signal. Times are in rows, frequencies in bins, and a full-scale tone has the power 1.
struct find {
    double start;
    double duration;
    double frequency;
    double bandwidth;
    double power;
    double snr;
};

//! Joins the pieces that follow on from each other, with a pause of `gap` rows at most.
void join(std::vector<piece>& pieces, double gap);

/*!
 * Takes out the pieces that nothing before row `first` or after row `end` could join, and returns
 * those of them that are sure.
 */
std::vector<find> take_whole(std::vector<piece>& pieces, double gap, double first, double end);

// Pieces as plain numbers, in which two lists may simply follow each other
std::vector<double> packed(const std::vector<piece>& pieces);
std::vector<piece> unpacked(const std::vector<double>& numbers);

} // namespace gr::cldsp::detection
