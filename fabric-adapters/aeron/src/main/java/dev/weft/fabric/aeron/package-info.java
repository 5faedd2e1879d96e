/**
 * The {@code ipc:///directory} fabric. A link is two Aeron IPC streams for its frames, a shared page for its sleep
 * marks, and a Unix domain socket for its handshake, its doorbell and its end.
 */
@NullMarked
package dev.weft.fabric.aeron;

import org.jspecify.annotations.NullMarked;
