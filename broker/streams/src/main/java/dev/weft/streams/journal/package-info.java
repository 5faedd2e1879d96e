/** The ways by which commands become durable: a store's own write-ahead log, or the log that the storage brokers replicate. */
@NullMarked
package dev.weft.streams.journal;

import org.jspecify.annotations.NullMarked;
