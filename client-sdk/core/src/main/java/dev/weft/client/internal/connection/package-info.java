/** Connecting, reconnecting and moving, and acting on what the broker says. */
@NullMarked
package dev.weft.client.internal.connection;

import org.jspecify.annotations.NullMarked;
