/** Durable streams beside NATS JetStream, Kafka and the bare disk. */
@NullMarked
package dev.weft.benchmarks.streams;

import org.jspecify.annotations.NullMarked;
