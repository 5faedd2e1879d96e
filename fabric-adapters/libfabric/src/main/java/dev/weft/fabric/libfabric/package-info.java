/** The {@code ofi://} fabric: links over a libfabric provider, each with a TCP connection at its side. */
@NullMarked
package dev.weft.fabric.libfabric;

import org.jspecify.annotations.NullMarked;
