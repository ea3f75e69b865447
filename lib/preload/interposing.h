// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <tuple>

// What depends on the dynamic linker and on the Itanium C++ ABI. There a method is called as a
// function whose first parameter is the object.

namespace gr::cldsp::preload {

template <class Function>
struct signature;

template <class Result, class... Parameters>
struct signature<Result (*)(Parameters...)> {
    using parameters = std::tuple<Parameters...>;
    using result = Result;
    using function = Result (*)(Parameters...);
};

template <class Result, class Owner, class... Parameters>
struct signature<Result (Owner::*)(Parameters...)> {
    using parameters = std::tuple<Parameters...>;
    using result = Result;
    using owner = Owner;
    using function = Result (*)(const Owner*, Parameters...);
};

template <class Result, class Owner, class... Parameters>
struct signature<Result (Owner::*)(Parameters...) const>
    : signature<Result (Owner::*)(Parameters...)> {
};

//! It takes a type, since a template's function cannot be specialised once its address is in use.
template <class Function, size_t Index>
using parameter_of = std::tuple_element_t<Index, typename signature<Function>::parameters>;

template <auto Function>
using result_of = typename signature<decltype(Function)>::result;

//! The definition that a function of this library hides, which is GNU Radio's.
void* hidden_by(const void* stand_in);

//! `Function` is a static function, or a method that is not virtual, which this library defines.
template <auto Function>
auto stocks()
{
    static const auto found = [] {
        const auto ours = Function;
        const void* address = nullptr;
        std::memcpy(&address, &ours, sizeof address);
        return reinterpret_cast<typename signature<decltype(Function)>::function>(
            hidden_by(address));
    }();
    return found;
}

//! The same for a virtual method, by its mangled name.
void* hidden_by_name(const char* symbol);

//! The entry of `object`'s virtual table that a pointer to a virtual method names.
template <class Method>
void** slot_of(Method method, const typename signature<Method>::owner& object)
{
    size_t offset = 0;
    std::memcpy(&offset, &method, sizeof offset);
    char* const table = *reinterpret_cast<char* const*>(&object);
    return reinterpret_cast<void**>(table + (offset & ~size_t{ 1 })); // x86 marks it by that bit.
}

//! Points an entry of a virtual table to `hook`, after it has put the old value into `original`.
//! It does nothing if the entry has a hook already. Returns false if the entry cannot be written,
//! or if `original` belongs to another table.
bool redirect(void** slot, void* hook, void** original);

//! A library of GNU Radio that the dynamic linker searches before this one, or "".
std::string library_ahead();

} // namespace gr::cldsp::preload
