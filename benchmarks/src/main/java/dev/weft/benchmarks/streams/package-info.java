/** Durable streams beside NATS JetStream and the bare disk. */
@NullMarked
package dev.weft.benchmarks.streams;

import org.jspecify.annotations.NullMarked;
