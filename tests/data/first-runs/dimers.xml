<sbml level="3"><model>
<listOfCompartments><compartment id="cell"/></listOfCompartments>
<listOfSpecies>
  <species id="X" compartment="cell" initialAmount="40" hasOnlySubstanceUnits="true"/>
  <species id="Y" compartment="cell" initialAmount="0" hasOnlySubstanceUnits="true"/>
</listOfSpecies>
<listOfReactions><reaction id="pair">
  <listOfReactants><speciesReference species="X" stoichiometry="2"/></listOfReactants>
  <listOfProducts><speciesReference species="Y"/></listOfProducts>
  <kineticLaw><math><apply><times/><cn>2</cn><apply><power/><ci>X</ci><cn>2</cn></apply></apply></math></kineticLaw>
</reaction></listOfReactions>
</model></sbml>
