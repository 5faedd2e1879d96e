/** How clients of another protocol, such as NATS, attach to a broker. */
@NullMarked
package dev.weft.protocol.gateway;

import org.jspecify.annotations.NullMarked;
