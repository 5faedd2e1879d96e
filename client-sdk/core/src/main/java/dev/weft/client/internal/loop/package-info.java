/** The client's lock and threads. */
@NullMarked
package dev.weft.client.internal.loop;

import org.jspecify.annotations.NullMarked;
