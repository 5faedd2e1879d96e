/** The shared memory of a direct lane, as its writer, its readers and the broker use it. It does no I/O. */
@NullMarked
package dev.weft.protocol.lane;

import org.jspecify.annotations.NullMarked;
