/** Services on Spring Boot, built as users build them, from the projects in {@code system-tests/services}. */
package dev.weft.system.spring;
