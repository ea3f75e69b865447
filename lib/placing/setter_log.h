// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace gr::cldsp {

/*!
 * The calls that give a new twin its stock block's settings, in the order in which they must be
 * repeated. `Call` is a call in the language of the front end.
 */
template <class Call>
class setter_log
{
public:
    struct entry {
        std::string name;
        std::string port; //!< Empty unless the setter is for one port
        Call call;
    };

    //! Notes a call that the stock block has taken.
    void note(entry latest, bool twin_has_it)
    {
        const bool adds_up = latest.name == "seek" && !twin_has_it;
        const auto is_outdated = [&](const entry& each) {
            return each.name == latest.name && each.port == latest.port && !adds_up;
        };
        d_entries.erase(std::remove_if(d_entries.begin(), d_entries.end(), is_outdated),
                        d_entries.end());
        d_entries.push_back(std::move(latest));
    }

    const std::vector<entry>& entries() const { return d_entries; }

    //! Throws std::invalid_argument if a new twin cannot repeat them.
    void require_repeatable() const
    {
        for (const entry& each : d_entries) {
            if (each.name == "open") { // The name may stand for another file by now.
                throw std::invalid_argument("it has opened another file");
            }
        }
    }

private:
    std::vector<entry> d_entries;
};

} // namespace gr::cldsp
