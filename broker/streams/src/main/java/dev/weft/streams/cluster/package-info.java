/** The write-ahead log that the storage brokers share, on Aeron Cluster. Not for users. */
@NullMarked
package dev.weft.streams.cluster;

import org.jspecify.annotations.NullMarked;
