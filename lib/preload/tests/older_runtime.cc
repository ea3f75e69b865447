// SPDX-License-Identifier: GPL-3.0-or-later
// It has the name of GNU Radio 3.8's runtime library, and gives a program its main().

[[gnu::visibility("default")]] int main() { return 5; }
