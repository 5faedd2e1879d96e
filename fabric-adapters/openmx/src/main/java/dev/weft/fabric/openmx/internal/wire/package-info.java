/** Flyweights over Open-MX frames. Offsets count from the start of the Ethernet header, and integers are big-endian. */
@NullMarked
package dev.weft.fabric.openmx.internal.wire;

import org.jspecify.annotations.NullMarked;
