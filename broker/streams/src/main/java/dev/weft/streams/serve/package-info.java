/** What the leader of a stream does with it: it numbers messages, keeps its limits, and reads it. */
@NullMarked
package dev.weft.streams.serve;

import org.jspecify.annotations.NullMarked;
