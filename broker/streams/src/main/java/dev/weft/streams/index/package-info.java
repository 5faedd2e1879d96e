/** A stream's index of subjects, ids and timers: sorted files that are only ever added to and merged, and that can be made again from its messages. */
@NullMarked
package dev.weft.streams.index;

import org.jspecify.annotations.NullMarked;
