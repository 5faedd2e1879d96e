/** What a store knows of its streams, and the commands that change it. Every replica that applies the same commands comes to the same state. */
@NullMarked
package dev.weft.streams.state;

import org.jspecify.annotations.NullMarked;
