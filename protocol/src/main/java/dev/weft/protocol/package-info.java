/** What brokers and clients both speak. These state machines do no I/O of their own and are no API for users. */
@NullMarked
package dev.weft.protocol;

import org.jspecify.annotations.NullMarked;
