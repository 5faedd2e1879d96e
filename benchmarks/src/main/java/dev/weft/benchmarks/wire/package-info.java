/** The Open-MX adapter alone, beside bare TCP. */
@NullMarked
package dev.weft.benchmarks.wire;

import org.jspecify.annotations.NullMarked;
