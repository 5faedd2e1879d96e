/** {@code weft omx}: the tools for an Open-MX segment. They need no broker. */
@NullMarked
package dev.weft.cli.omx;

import org.jspecify.annotations.NullMarked;
