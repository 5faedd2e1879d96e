/** The {@code omx://} fabric: Weft links, carried as ordinary Open-MX messages in raw Ethernet frames. */
@NullMarked
package dev.weft.fabric.openmx;

import org.jspecify.annotations.NullMarked;
