{% load i18n static %}<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Whetstone</ShortName>
  <Description>{% translate "Ask your own documents." %}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="16" height="16" type="image/svg+xml">{{ origin|slice:":-1" }}{% static "favicon.svg" %}</Image>
  <Url type="text/html" method="get" template="{{ origin }}find/?q={searchTerms}"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="{{ origin }}opensearch.xml"/>
</OpenSearchDescription>
