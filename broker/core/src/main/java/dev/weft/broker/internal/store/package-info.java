/** The endpoint through which this broker's store of streams takes requests, answers them and publishes. */
@NullMarked
package dev.weft.broker.internal.store;

import org.jspecify.annotations.NullMarked;
