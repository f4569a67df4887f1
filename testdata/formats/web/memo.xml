<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE memo [<!ENTITY dock "the north dock">]>
<memo to="Ana &amp; Bo"><!-- draft two --><p>Twelve pallets arrived at &dock;.</p><![CDATA[1 < 2]]></memo>
