/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <cstring>
#include <type_traits>

namespace standin
{

/* For a parameter that converts to T instead of deciding it. */
template <class T> using Same = std::enable_if_t<true, T>;

/* Pads with zeros, or cuts, where the sizes differ. */
template <class To, class From>
To
bits (From from)
{
  To to{};

  memcpy (static_cast<void *> (&to), &from, sizeof from < sizeof to ? sizeof from : sizeof to);
  return to;
}

} // namespace standin
