// SPDX-License-Identifier: GPL-3.0-or-later
#include <cppunit/BriefTestProgressListener.h>
#include <cppunit/TestResult.h>
#include <cppunit/TestResultCollector.h>
#include <cppunit/extensions/TestFactoryRegistry.h>
#include <cppunit/ui/text/TestRunner.h>

// Runs the ordinary suites, or those of the registry that the argument names.
int main(int argc, char** argv)
{
    CppUnit::TextTestRunner runner;
    CppUnit::BriefTestProgressListener progress;
    runner.eventManager().addListener(&progress);
    runner.addTest(
        CppUnit::TestFactoryRegistry::getRegistry(argc > 1 ? argv[1] : "All Tests").makeTest());
    const bool passed = runner.run("", false, true, false);
    return passed && runner.result().runTests() > 0 ? 0 : 1;
}
