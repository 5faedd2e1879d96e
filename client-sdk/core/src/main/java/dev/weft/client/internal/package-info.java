/** The parts of the client. No API for users. */
@NullMarked
package dev.weft.client.internal;

import org.jspecify.annotations.NullMarked;
