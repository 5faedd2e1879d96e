/** Starts and ends processes and hosts on one machine, for the demo, the system tests and the benchmarks. */
@NullMarked
package dev.weft.harness.process;

import org.jspecify.annotations.NullMarked;
