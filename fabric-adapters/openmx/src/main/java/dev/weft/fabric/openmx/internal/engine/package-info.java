/** The Open-MX state machines. They take frames and time as arguments, do no I/O, and know nothing of links. */
@NullMarked
package dev.weft.fabric.openmx.internal.engine;

import org.jspecify.annotations.NullMarked;
