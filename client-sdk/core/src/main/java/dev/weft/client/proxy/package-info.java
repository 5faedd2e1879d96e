/**
 * Declarative clients: an annotated interface becomes a proxy that makes requests and publishes. Start at
 * {@link dev.weft.client.proxy.WeftClients}.
 */
@NullMarked
package dev.weft.client.proxy;

import org.jspecify.annotations.NullMarked;
