/** Hosts and processes on one machine, for commands that show or measure Weft. */
@NullMarked
package dev.weft.cli.hosts;

import org.jspecify.annotations.NullMarked;
