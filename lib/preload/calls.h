// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/compiled_blocks.h"
#include "preload/interposing.h"
#include "preload/lengths.h"

// Turns a call of a stock block's method into a `method_call` for its candidate.

namespace gr::cldsp::preload {

//! A copy of an argument that outlasts the call.
template <class T>
using kept = std::conditional_t<std::is_same_v<T, const char*>, std::string, std::decay_t<T>>;

//! A result as a `method_call` carries it. A reference is one into the stock block.
template <class Result, class Action>
std::any boxed(const Action& action)
{
    if constexpr (std::is_void_v<Result>) {
        action();
        return {};
    } else if constexpr (std::is_reference_v<Result>) {
        return &action();
    } else {
        return Result(action());
    }
}

template <class Result>
Result unboxed(std::any&& box)
{
    if constexpr (std::is_reference_v<Result>) {
        return *std::any_cast<std::remove_reference_t<Result>*>(box);
    } else if constexpr (!std::is_void_v<Result>) {
        return std::any_cast<Result>(std::move(box));
    }
}

//! Names a method for `call_of`, which asks whether the twin has one that takes stock's arguments.
#define CLDSP_TWINS(method)                                                                        \
    [](auto& twin, const auto&... each) -> decltype(twin.method(each...)) {                        \
        return twin.method(each...);                                                               \
    }

//! In place of the twin's class, for a block that has none.
struct no_twin {
};

template <class Twin, class Result, class Method, class... Arguments>
method_call call_of(const char* name, bool is_setter, const Method& method,
                    const Arguments&... arguments)
{
    method_call made{ name, is_setter };
    if constexpr (std::is_invocable_v<Method, Twin&, kept<Arguments>...>) {
        using answer = std::invoke_result_t<Method, Twin&, kept<Arguments>...>;
        using passed = std::conditional_t<
            std::is_convertible_v<answer, Result> && !std::is_reference_v<Result>, Result, void>;
        made.on_twin = [method,
                        copies = std::tuple<kept<Arguments>...>(arguments...)](gr::block& twin) {
            return boxed<passed>([&] {
                return std::apply(
                    [&](const auto&... each) { return method(dynamic_cast<Twin&>(twin), each...); },
                    copies);
            });
        };
    }
    return made;
}

//! Calls `original` and the twin, as the object's candidate sees fit. `describe` gives the call.
template <class Result, class Owner, class... Parameters, class Describe, class... Arguments>
Result pass_on(Result (*original)(const Owner*, Parameters...), const Owner* object,
               const Describe& describe, const Arguments&... arguments)
{
    const std::shared_ptr<candidate> found = candidate_called(dynamic_cast<const void*>(object));
    if (!found) {
        return original(object, arguments...);
    }
    return unboxed<Result>(found->call(describe(), [&] {
        return boxed<Result>([&]() -> Result { return original(object, arguments...); });
    }));
}

//! Has a virtual method of one stock class go through `pass_on`. The table's own entry is changed,
//! so the objects stay what GNU Radio made, and so do their types.
template <class Stock, auto Method,
          class Parameters = typename signature<decltype(Method)>::parameters>
class virtual_hook;

template <class Stock, auto Method, class... Parameters>
class virtual_hook<Stock, Method, std::tuple<Parameters...>>
{
public:
    using describer = method_call (*)(Parameters...);

    static bool install(const Stock& object, describer describe)
    {
        static const bool is_set = (s_describe = describe, true);
        return is_set &&
               redirect(slot_of(Method, object), reinterpret_cast<void*>(&hook), &s_original);
    }

private:
    using traits = signature<decltype(Method)>;

    static result_of<Method> hook(const typename traits::owner* object, Parameters... arguments)
    {
        return pass_on(
            reinterpret_cast<typename traits::function>(s_original), object,
            [&] { return s_describe(arguments...); }, arguments...);
    }

    static inline void* s_original = nullptr;
    static inline describer s_describe = nullptr;
};

} // namespace gr::cldsp::preload
