/** The store's one thread, as a duty cycle that is given its clocks. */
@NullMarked
package dev.weft.streams.loop;

import org.jspecify.annotations.NullMarked;
