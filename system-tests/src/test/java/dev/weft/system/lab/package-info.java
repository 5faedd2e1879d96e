/** Processes, hosts and a network for a test to use. None of it needs root, and none of it outlives the test JVM. */
@NullMarked
package dev.weft.system.lab;

import org.jspecify.annotations.NullMarked;
