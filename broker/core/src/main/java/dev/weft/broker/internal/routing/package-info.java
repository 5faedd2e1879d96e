/** Interests, routes and the data path. It knows endpoints, and no protocol. */
@NullMarked
package dev.weft.broker.internal.routing;

import org.jspecify.annotations.NullMarked;
