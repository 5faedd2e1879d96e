/** Small users of the SDK, which the system tests start in JVMs of their own and steer through standard input. */
@NullMarked
package dev.weft.system.services;

import org.jspecify.annotations.NullMarked;
