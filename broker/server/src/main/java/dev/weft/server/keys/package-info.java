/** Makes the certificates of a TLS directory. */
@NullMarked
package dev.weft.server.keys;

import org.jspecify.annotations.NullMarked;
