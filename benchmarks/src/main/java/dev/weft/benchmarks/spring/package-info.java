/** Weft's row with Spring listeners. */
@NullMarked
package dev.weft.benchmarks.spring;

import org.jspecify.annotations.NullMarked;
