/** Compiles and runs the code in the docs. */
package dev.weft.system.docs;
