/** The broker as a process: its settings, log, health and metrics. Start at {@link dev.weft.server.BrokerServer}. */
@NullMarked
package dev.weft.server;

import org.jspecify.annotations.NullMarked;
