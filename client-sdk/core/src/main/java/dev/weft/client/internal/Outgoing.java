package dev.weft.client.internal;

import dev.weft.protocol.Body;

/** A message that is ready to be sent. */
record Outgoing(Topic topic, Body body) {}
