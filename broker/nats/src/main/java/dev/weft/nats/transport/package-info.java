/** The byte streams that NATS clients come on: TCP, TLS and WebSocket. */
@NullMarked
package dev.weft.nats.transport;

import org.jspecify.annotations.NullMarked;
