// SPDX-License-Identifier: GPL-3.0-or-later
#include <cppunit/BriefTestProgressListener.h>
#include <cppunit/TestResult.h>
#include <cppunit/extensions/TestFactoryRegistry.h>
#include <cppunit/ui/text/TestRunner.h>

// Runs every suite, or the suite or test that the argument names.
int main(int argc, char** argv)
{
    CppUnit::TextTestRunner runner;
    CppUnit::BriefTestProgressListener progress;
    runner.eventManager().addListener(&progress);
    runner.addTest(CppUnit::TestFactoryRegistry::getRegistry().makeTest());
    return runner.run(argc > 1 ? argv[1] : "", false, true, false) ? 0 : 1;
}
