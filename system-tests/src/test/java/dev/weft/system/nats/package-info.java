/** Other people's NATS clients, against a broker that is a process. */
package dev.weft.system.nats;
