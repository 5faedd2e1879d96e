/** All that a store asks of its disk, behind one interface, so that a simulation can fail it. */
@NullMarked
package dev.weft.streams.disk;

import org.jspecify.annotations.NullMarked;
