/** Five hosts under every kind of traffic and fault, and a checker of the promises. {@link Soak} runs it. */
package dev.weft.system.soak;
