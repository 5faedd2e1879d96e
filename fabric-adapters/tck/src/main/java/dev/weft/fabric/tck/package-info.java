/** The tests that every adapter passes. An adapter's test extends {@link dev.weft.fabric.tck.FabricContract}. */
@NullMarked
package dev.weft.fabric.tck;

import org.jspecify.annotations.NullMarked;
