/** Weft beside its peers, measured in one run by the harness of {@code weft bench}. */
@NullMarked
package dev.weft.benchmarks;

import org.jspecify.annotations.NullMarked;
