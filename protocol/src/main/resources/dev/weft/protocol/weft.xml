<?xml version="1.0" encoding="UTF-8"?>
<!--
  A frame is a frameHeader and then records. A record is a recordHeader and then one of the messages below.
  The version is agreed once, in Hello, so records do not carry SBE's standard header.
  A later version may append fixed fields to a message: a reader skips them by blockLength.
-->
<sbe:messageSchema xmlns:sbe="http://fixprotocol.io/2016/sbe" package="dev.weft.protocol.sbe" id="1" version="1"
    byteOrder="littleEndian">
  <types>
    <composite name="messageHeader" description="Required by SBE; not on the wire">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="templateId" primitiveType="uint16"/>
      <type name="schemaId" primitiveType="uint16"/>
      <type name="version" primitiveType="uint16"/>
    </composite>
    <composite name="frameHeader">
      <type name="sequence" primitiveType="int64" description="From 1; 0 in a frame that is never sent again"/>
      <type name="acknowledged" primitiveType="int64" description="The last sequence number received"/>
    </composite>
    <composite name="recordHeader">
      <type name="recordLength" primitiveType="uint16" description="With this header"/>
      <type name="templateId" primitiveType="uint8"/>
      <type name="blockLength" primitiveType="uint8"/>
    </composite>
    <composite name="groupSizeEncoding">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="numInGroup" primitiveType="uint16"/>
    </composite>
    <composite name="bytes">
      <type name="length" primitiveType="uint16"/>
      <type name="varData" primitiveType="uint8" length="0"/>
    </composite>
    <composite name="text">
      <type name="length" primitiveType="uint16"/>
      <type name="varData" primitiveType="uint8" length="0" characterEncoding="UTF-8"/>
    </composite>
    <enum name="Role" encodingType="uint8">
      <validValue name="CLIENT">1</validValue>
      <validValue name="BROKER">2</validValue>
    </enum>
    <enum name="Trouble" encodingType="uint8">
      <validValue name="GAP" description="Messages may be missing here; the subscription goes on">1</validValue>
      <validValue name="STALLED" description="Ended: it held publishers and made no progress">2</validValue>
      <validValue name="LIMIT" description="Refused: a limit was reached">3</validValue>
    </enum>
    <enum name="Flag" encodingType="uint8">
      <validValue name="NO">0</validValue>
      <validValue name="YES">1</validValue>
    </enum>
  </types>

  <sbe:message name="Headers" id="0" description="Never sent. SBE generates only the composites that a message uses">
    <field name="frame" id="1" type="frameHeader"/>
    <field name="record" id="2" type="recordHeader"/>
  </sbe:message>

  <!-- About one link, in frames with sequence number 0. -->
  <sbe:message name="Hello" id="1" description="The first record each way. Its first three fields never change">
    <field name="magic" id="1" type="int32"/>
    <field name="oldestVersion" id="2" type="uint16"/>
    <field name="newestVersion" id="3" type="uint16"/>
    <field name="role" id="4" type="Role"/>
    <field name="incarnation" id="5" type="int64" description="Random, drawn at each start"/>
    <field name="maxMessageLength" id="6" type="int32" description="The largest payload that the sender takes"/>
    <data name="name" id="7" type="text"/>
  </sbe:message>
  <sbe:message name="Open" id="2" description="The second record each way: joins the link to a session">
    <field name="sessionId" id="1" type="int64"/>
    <field name="yourSessionId" id="2" type="int64" description="0 unless the session is resumed"/>
  </sbe:message>
  <sbe:message name="Refusal" id="3" description="Why the sender closes the link">
    <data name="reason" id="1" type="text"/>
  </sbe:message>
  <sbe:message name="Ping" id="4">
    <field name="sentNs" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Pong" id="5">
    <field name="sentNs" id="1" type="int64" description="From the Ping"/>
  </sbe:message>

  <!-- Data, and the room for it. -->
  <sbe:message name="Message" id="10"
      description="A run of messages that differ only in payload. The same on every hop, so that forwarding is a copy">
    <field name="subscriptionId" id="1" type="int32" description="From broker to client; otherwise 0"/>
    <field name="publisherId" id="2" type="int64" description="The publishing client's incarnation"/>
    <field name="stamp" id="3" type="int64"
        description="0, or of the first message: on one host the monotonic time of publishing, between hosts the age; in ns"/>
    <data name="subject" id="4" type="bytes"/>
    <data name="replyTo" id="5" type="bytes"/>
    <data name="groups" id="6" type="bytes" description="The queue groups that the origin broker chose"/>
    <data name="headers" id="7" type="bytes"/>
    <data name="payloads" id="8" type="bytes" description="One or more, each a uint16 length and that many bytes"/>
  </sbe:message>
  <sbe:message name="Allowance" id="11" description="The receiver has set aside this much more for Message and Offer">
    <field name="bytes" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Offer" id="12" description="Asks for room for a payload that does not fit a frame">
    <field name="transferId" id="1" type="int32"/>
    <field name="payloadLength" id="2" type="int32"/>
    <data name="envelope" id="3" type="bytes" description="A Message record with one empty payload"/>
  </sbe:message>
  <sbe:message name="Accept" id="13">
    <field name="transferId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Chunk" id="14" description="The next part of an accepted payload">
    <field name="transferId" id="1" type="int32"/>
    <data name="part" id="2" type="bytes"/>
  </sbe:message>
  <sbe:message name="Withdraw" id="15" description="The sender gives up an unfinished transfer">
    <field name="transferId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Hold" id="16" description="Send at most permit bytes more that match; repeated to set it anew">
    <field name="holdId" id="1" type="int64"/>
    <field name="permit" id="2" type="int32"/>
    <data name="pattern" id="3" type="bytes"/>
  </sbe:message>
  <sbe:message name="Release" id="17">
    <field name="holdId" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Sync" id="18" description="Answered by Synced once all earlier records have taken effect">
    <field name="token" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Synced" id="19">
    <field name="token" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Goodbye" id="20" description="From a broker that stops. A peer closes the session; a client answers with its own, as its last record">
    <field name="complete" id="1" type="Flag" description="Whether all that it had for the receiver was sent"/>
  </sbe:message>

  <!-- Between a client and its broker. -->
  <sbe:message name="Subscribe" id="30">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="credit" id="2" type="int32"/>
    <data name="pattern" id="3" type="bytes"/>
  </sbe:message>
  <sbe:message name="Subscribed" id="31" description="Every connected broker knows of the subscription">
    <field name="subscriptionId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Unsubscribe" id="32">
    <field name="subscriptionId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Credit" id="33" description="The subscriber has taken messages of this cost">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="bytes" id="2" type="int32"/>
  </sbe:message>
  <sbe:message name="Notice" id="34">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="trouble" id="2" type="Trouble"/>
    <data name="detail" id="3" type="text"/>
  </sbe:message>
  <sbe:message name="ListPeers" id="35"/>
  <sbe:message name="PeerList" id="36" description="Answers the oldest open ListPeers">
    <group name="peers" id="1">
      <field name="roundTripNs" id="2" type="int64"/>
      <data name="name" id="3" type="text"/>
      <data name="fabric" id="4" type="text"/>
      <data name="address" id="5" type="text"/>
    </group>
  </sbe:message>

  <!-- Between brokers. -->
  <sbe:message name="Interest" id="40" description="The sender's first subscriber to a pattern came, or its last left">
    <field name="wanted" id="1" type="Flag"/>
    <data name="pattern" id="2" type="bytes"/>
  </sbe:message>
</sbe:messageSchema>
