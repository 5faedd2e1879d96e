/**
 * Mutual TLS 1.3 as a layer over any network fabric, by the JDK's {@link javax.net.ssl.SSLEngine}. Start at {@link
 * dev.weft.protocol.tls.TlsProvider}.
 */
@NullMarked
package dev.weft.protocol.tls;

import org.jspecify.annotations.NullMarked;
