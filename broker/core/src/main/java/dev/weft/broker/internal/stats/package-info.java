/** Counters and latencies. */
@NullMarked
package dev.weft.broker.internal.stats;

import org.jspecify.annotations.NullMarked;
