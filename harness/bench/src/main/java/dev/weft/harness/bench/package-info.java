/**
 * What {@code weft bench} and the benchmarks measure with. It knows a messaging system only as a {@link dev.weft.harness.bench.Bus}, so
 * the same code measures Weft and the systems that it is compared with. It is not an API for applications.
 */
@NullMarked
package dev.weft.harness.bench;

import org.jspecify.annotations.NullMarked;
