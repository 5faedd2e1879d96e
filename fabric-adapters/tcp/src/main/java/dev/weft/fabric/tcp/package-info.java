/** The {@code tcp://host:port} fabric. Each frame follows its length, a little-endian 32-bit integer. */
@NullMarked
package dev.weft.fabric.tcp;

import org.jspecify.annotations.NullMarked;
